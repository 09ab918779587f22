"""Hints for the errors that this assignment's own objects raise. Each is true of any code that raises it."""

ADVICE = {
    r"'numpy.ndarray' object has no attribute '(p|variables|\w+_vars|select|marginalize|condition)'": (
        "This is a bare array, without names. net.cpt[name] and table.p are arrays; net.table(name) is a "
        "Table."
    ),
    r"'Table' object has no attribute '(select|marginalize|condition)'": (
        "A plain Table has none of your methods. ProbTable(table.description, table.p) does."
    ),
    r"'(Prob)?Table' object (is not subscriptable|is not iterable|has no attribute '(shape|sum|ndim)')"
    r"|unsupported operand type.*'(Prob)?Table'": "A table is not an array. Its array is table.p.",
    r"object has no attribute 'multiply'": "multiply is a function, and not a method.",
    r"'(list|tuple)' object has no attribute '(variables|p)'": (
        "A list of tables arrived where one table is due. To pass each of them, write a star: f(*tables)."
    ),
    r"names \d+ axes, but the data has shape": (
        "The description and the array disagree about the axes, and either may be the wrong one. Which "
        "variables should be left here? Each has one axis and one plain name, and one that is fixed or "
        "summed out has neither."
    ),
    r"appears twice in the description": (
        "A variable is named once in a description: as an axis or as a fixed value, on one side of the bar."
    ),
    r"cannot read .* in the description|a description is a string": (
        "A description is one string of names with spaces between them. describe(names) writes one."
    ),
    r"is given by a function, so it needs a shape": "Pass shape=(...), with the size of each axis.",
    r"size mismatch: ": (
        "A table has an axis for each parent, as long as that parent has values, and then its own axis. "
        "Check the shape of the table that the error names."
    ),
    r"sums to .*, not to 1": (
        "For each value of the parents, a variable's probabilities sum to 1 along the last axis. "
        "Write out the row that the error names."
    ),
    r"a parent of .*, is missing": (
        "Every parent has to be a variable of the network, with a table of its own."
    ),
    r"^RuntimeError: program\(\) was called more": (
        "program() is called too often. Call it once for each draw, kept or not, and give that one sample "
        "to both evidence and query."
    ),
    r"'function' object has no attribute '(items|keys|values)'": (
        "Here program, query and evidence are functions, to be called."
    ),
}
