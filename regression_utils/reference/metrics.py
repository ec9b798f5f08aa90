"""Lesson 3: five ways to score predictions."""

import numpy as np


def mean_absolute_error(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """The mean size of the residuals.

    y_true, y_pred: shape (m,); may hold integers
    Returns one number, in the units of y.
    """
    residuals = y_true - y_pred
    return np.mean(np.abs(residuals))


def mean_squared_error(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """The mean square of the residuals.

    y_true, y_pred: shape (m,); may hold integers
    Returns one number, in the units of y squared.
    """
    residuals = y_true - y_pred
    return np.mean(residuals**2)


def median_absolute_error(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """The median size of the residuals.

    y_true, y_pred: shape (m,), where m may be odd or even; may hold integers
    Returns one number, in the units of y.
    """
    residuals = y_true - y_pred
    return np.median(np.abs(residuals))


def r2_score(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """The coefficient of determination, R².

    y_true, y_pred: shape (m,); the predictions may come from any model, however bad
    Returns one number, at most 1.
    A constant y_true has no R²; the check does not try one.
    """
    if np.min(y_true) == np.max(y_true):
        raise ValueError("y_true is constant, so there is no variation to explain.")
    sse = np.sum((y_true - y_pred) ** 2)
    sst = np.sum((y_true - np.mean(y_true)) ** 2)
    return 1 - sse / sst


def explained_variance_score(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """The share of the variance of y_true that is not left in the residuals.

    y_true, y_pred: shape (m,); the predictions may come from any model, however bad
    Returns one number, at most 1.
    A constant y_true has no such score; the check does not try one.
    """
    if np.min(y_true) == np.max(y_true):
        raise ValueError("y_true is constant, so there is no variation to explain.")
    residuals = y_true - y_pred
    return 1 - np.var(residuals) / np.var(y_true)
