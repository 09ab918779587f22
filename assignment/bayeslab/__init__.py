"""What students are given: tables, networks, examples and the self-check."""

from bayeslab.network import BayesNet
from bayeslab.table import Table, describe
from gradekit.runtime.checking import check, check_file, replay

__all__ = ["BayesNet", "Table", "check", "check_file", "describe", "replay"]
