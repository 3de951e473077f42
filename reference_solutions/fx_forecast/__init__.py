"""Forecasting an exchange rate from its lags."""
