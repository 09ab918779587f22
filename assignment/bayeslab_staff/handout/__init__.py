"""What students read, made from handout.md: the notebook, the printable page and the kit's README."""

from bayeslab_staff.handout.html_page import page
from bayeslab_staff.handout.ipynb import notebook
from bayeslab_staff.handout.source import kit_readme

__all__ = ["kit_readme", "notebook", "page"]
