"""Hints for the errors of Python and numpy whose own words do not say what to change."""

import re

from gradekit.model.calls import Adapter, Raised

# Each is true of any code that raises its error. The first that matches is given.
_ADVICE = {
    r"^RecursionError": (
        "The recursion never reaches a case that stops it. Can it come back to where it has been?"
    ),
    r"^MemoryError": "It needs more memory than the limit allows. Does a loop or an array grow without end?",
    r"^SystemExit": "It called sys.exit(). Return a value or raise an exception instead.",
    r"^PermissionError": "Graded code may not use files, sockets or other processes.",
    r"^UnboundLocalError": (
        "That variable is assigned only inside a loop or a branch, and here that never ran."
    ),
    r"^NameError": "That name is not defined at this point. Check its spelling, and that it is imported.",
    r"math domain error|expected a positive input": (
        "math.log needs a number above 0, and math.sqrt one not below 0."
    ),
    r"^ZeroDivisionError": "The divisor can be 0. Decide what the answer is in that case, before you divide.",
    r"changed size during iteration": (
        "A loop adds to or removes from what it is looping over. Loop over a copy."
    ),
    r"unhashable type: '(list|set|dict|numpy.ndarray)'": (
        "A list, set, dict or array is used where one key or one member of a set is due. "
        "Did you mean a tuple, or each of its items?"
    ),
    r"unsupported operand type\(s\) for (\||&|-|\|=|&=|-=): .*'(list|tuple)'": (
        "The operators |, & and - need a set on both sides. Convert with set(...) first."
    ),
    r"can only concatenate (list|tuple)|for \+=?: .*'set'": (
        "+ joins only two lists or two tuples. To take any collections, convert them first, or write [*a, "
        "*b]."
    ),
    r"'set' object is not subscriptable": "A set has no order, so it cannot be indexed. Loop over it.",
    r"'tuple' object (has no attribute '(append|extend|remove|pop|copy|add|sort)'|does not support item)": (
        "This is a tuple, which cannot be changed. Make a list or a set of it first."
    ),
    r"'(list|set)' object has no attribute '(add|append|union|isdisjoint|intersection|difference|update)'": (
        "Lists and sets have different methods. Convert this to the kind that your code expects."
    ),
    r"'NoneType' object": (
        "A value is None. That comes from a function without a return, from dict.get, "
        "or from a method that works in place, such as append, sort or update."
    ),
    r"truth value of an array": (
        "`if`, `and`, `or` and `not` take one truth value. For arrays use &, | and ~, or .all() and .any()."
    ),
    r"(assignment destination|output array) is read-only": (
        "This writes into an array that belongs to the caller. Indexing gives a view of it, "
        "and *= or /= works in place, so copy it first."
    ),
    r"arrays used as indices must be of integer": (
        "An index array has to hold integers. np.zeros and an empty list make floats, unless given a dtype."
    ),
    r"Cannot cast ufunc .* from dtype\('float64'\) to dtype\('int": (
        "An operator such as /= keeps the array's dtype, and this array holds integers."
    ),
    r"[Pp]robabilities do not sum to 1": "`choice` needs probabilities that sum to 1, and these do not.",
    r"'?a'? and '?p'? must have same size": (
        "`choice` has to be offered as many values as there are probabilities."
    ),
    r"not supported between instances": (
        "These values have no order, so they cannot be sorted or compared with <."
    ),
    r"^AxisError": "That axis does not exist. Each time that an axis goes, the later ones get new numbers.",
    r"reduce\(\) of empty|(max|min)\(\) (arg is an|iterable argument is) empty|need at least one array": (
        "This needs at least one item, and there may be none."
    ),
}


def advice_on(raised: Raised, adapter: Adapter) -> str:
    error = f"{raised.kind}: {raised.message[:500]}"
    entries = [*adapter.advice().items(), *_ADVICE.items()]
    return next((hint for pattern, hint in entries if re.search(pattern, error)), "")
