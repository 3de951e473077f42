"""Forecasting an exchange rate from its lags: the reference, and the worked solution."""

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error, mean_squared_error
from sklearn.preprocessing import StandardScaler

rates = pd.read_csv("ecb-rates.csv", index_col="Date", parse_dates=True)
TARGET = "USD"
CUT_DAY = "2015-06-19"

# %% variations
variations = rates.diff()


# %% lags
def make_lags(table: pd.DataFrame, n_lags: int) -> pd.DataFrame:
    """Lag k holds, in each row, the value of k rows earlier."""
    lags = [table.shift(k).add_suffix(f"_lag{k}") for k in range(1, n_lags + 1)]
    return pd.concat(lags, axis=1)


# %% features
X = make_lags(variations, 3).dropna()
y = variations[TARGET].loc[X.index]

# %% split
train, test = X.index < CUT_DAY, X.index >= CUT_DAY
X_train, X_test, y_train, y_test = X[train], X[test], y[train], y[test]

# %% scaling
scaler = StandardScaler().fit(X_train)
X_train_scaled = scaler.transform(X_train)
X_test_scaled = scaler.transform(X_test)

# %% model
model = LinearRegression().fit(X_train_scaled, y_train)
pred_train = model.predict(X_train_scaled)
pred_test = model.predict(X_test_scaled)


# %% errors
def mae_and_rmse(actual: pd.Series, predicted: np.ndarray) -> tuple[float, float]:
    return mean_absolute_error(actual, predicted), np.sqrt(mean_squared_error(actual, predicted))


mae_train, rmse_train = mae_and_rmse(y_train, pred_train)
mae_test, rmse_test = mae_and_rmse(y_test, pred_test)

# %% plots
for title, actual, predicted in [("Training rows", y_train, pred_train), ("Test rows", y_test, pred_test)]:
    plt.figure(figsize=(12, 4))
    plt.plot(actual.index, actual, label="actual")
    plt.plot(actual.index, predicted, label="predicted")
    plt.title(title)
    plt.legend()
