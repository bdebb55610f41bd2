"""For maintainers: the benchmark, the manual's rules pages and the screenshots."""
