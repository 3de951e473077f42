"""Boosting with any loss."""
