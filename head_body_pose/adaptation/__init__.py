"""Coupled adaptation of the body and head predictors (Chen & Odobez §4)."""
