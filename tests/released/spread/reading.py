from grader.compare import numbers


def one_number(output, values):
    return float(numbers(output).sum())
