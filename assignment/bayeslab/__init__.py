"""What students are given: tables, networks, examples and the self-check."""

from bayeslab.network import BayesNet
from bayeslab.selfcheck import check, check_file
from bayeslab.table import Table, describe

__all__ = ["BayesNet", "Table", "check", "check_file", "describe"]
