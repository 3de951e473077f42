"""An XGBoost regression tree by hand."""
