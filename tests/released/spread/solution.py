"""The reference. Students are given the unnamed cell as it is, and a stub for each named one."""

# %%
import numpy as np

heights = np.array([1.62, 1.75, 1.58, 1.90, 1.71])


# %% variance
def variance(values):
    distances = values - np.mean(values)
    return np.sum(distances**2) / len(values)


# %% spread
spread = np.sqrt(variance(heights))
