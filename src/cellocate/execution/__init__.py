"""Run a job over a stream of proteins: each distinct one once, here or on a cluster, resumably."""
