"""Gaussian locally linear mapping (Deleforge et al.; Drouard et al. 2015) and its filter."""
