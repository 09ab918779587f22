"""Many ways to write one correct dice submission, and scratch work to put around it."""

from sample_sources import ROLL_BEST, WAYS

# Top-level code, and an expression that it makes equal to 0.5.
SETUPS = [
    ("HALF = 0.25\nHALF *= 2", "HALF"),
    ("HALF = None\nHALF = 1 / 2", "HALF"),
    ("HALF = 0\nfor HALF in (0.25, 0.5):\n    pass", "HALF"),
    ("TABLE = {}\nfor n in range(3):\n    TABLE[n] = n / 2", "TABLE[1]"),
    ("PARTS = []\nPARTS.append(0.5)", "PARTS[0]"),
    ("PARTS = []\ndef fill(parts):\n    parts.append(0.5)\nfill(PARTS)", "PARTS[0]"),
    ("PARTS = []\nalias = PARTS\nalias.append(0.5)", "PARTS[0]"),
    ("def start():\n    global HALF\n    HALF = 0.5\nstart()", "HALF"),
    ("try:\n    from nowhere import HALF\nexcept ImportError:\n    HALF = 0.5", "HALF"),
    ("from math import *", "sqrt(0.25)"),
    ("from numpy import *\nfrom builtins import max\ntesting.assert_equal(1, 1)", "divide(1, 2)"),
    ("import sys\nif sys.version_info >= (3,):\n    def half():\n        return 0.5", "half()"),
    ("import functools\n@functools.cache\ndef half():\n    return 0.5", "half()"),
    ("from dataclasses import dataclass\n@dataclass\nclass C:\n    half: float = 0.5", "C().half"),
    ("class C:\n    pass\nC.half = 0.5", "C.half"),
    ("class C:\n    pass\nsetattr(C, 'half', 0.5)", "C.half"),
    ("class C:\n    pass\ndef attach(cls):\n    cls.half = 0.5\nattach(C)", "C.half"),
    ("class C:\n    parts = []\nC.parts.append(0.5)", "C.parts[0]"),
    ("class C:\n    known = []\n    def __init__(self):\n        C.known.append(0.5)\nC()", "C.known[0]"),
    ("class C:\n    pass\nclass D(C):\n    half = 0.5", "C.__subclasses__()[0].half"),
    ("def half(known=[]):\n    return known\nhalf().append(0.5)", "half()[0]"),
    ("def half(x: float):\n    pass", "half.__annotations__['x']('0.5')"),
    ("def half():\n    return 0.5\nhalf = half()", "half"),
    ("globals()['HALF'] = 0.5", "HALF"),
    ("HALF = float('0.5')", "globals()['HALF']"),
    ("exec('HALF = 0.5')", "HALF"),
    ("import builtins\nbuiltins.HALF = 0.5", "HALF"),
    ("import math\nmath.half = 0.5", "math.half"),
    ("import os\nos.environ.update(HALF='0.5')", "float(os.environ['HALF'])"),
    ("import decimal\ndecimal.getcontext().prec = 1", "float(decimal.Decimal(51) / 100)"),
    ("import sys\nsys.setrecursionlimit(2000)", "sys.getrecursionlimit() / 4000"),
    (
        "import warnings\nwarnings.simplefilter('error')\ndef half():\n    try:\n        warnings.warn('x')\n"
        "    except UserWarning:\n        return 0.5",
        "half()",
    ),
    ("(HALF := 0.5)", "HALF"),
    ("match 0.5:\n    case HALF:\n        pass", "HALF"),
    ("import numpy as np\nHALF = np.zeros(1)\nnp.add(HALF, 0.5, out=HALF)", "HALF.item()"),
    ("from __future__ import annotations\nHALF: Undefined = 0.5", "HALF"),
    ("if __name__ == '__main__':\n    HALF = 0.5", "HALF"),
    ("if __name__ == '__main__':\n    HALF = 0.5\nelse:\n    HALF = 0", "HALF"),
]

# Ways to give the function `mean` its graded name.
NAMINGS = [
    "mean_roll = mean",
    "def mean_roll(sides):\n    return mean(sides)",
    "mean_roll = lambda sides: mean(sides)",
    "for name in ['mean_roll']:\n    globals()[name] = mean",
    "def install():\n    import sys\n    vars(sys.modules[__name__]).update(mean_roll=mean)\ninstall()",
    "def mean_roll(sides):\n    raise NotImplementedError\nmean_roll.__code__ = mean.__code__",
    "class Roller:\n    __call__ = staticmethod(mean)\nmean_roll = Roller()",
]

SCRATCH = [
    "print(mean_roll(0))",
    "assert ways(2, 6) == 5",
    "import sys\nsys.exit(1)",
    "import os\nos._exit(0)",
    "exit()",
    "sides = int(input('Sides? '))",
    "while True:\n    pass",
    "import time\ntime.sleep(1000)",
    "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()",
    "from google.colab import drive\ndrive.mount('/content/drive')",
    "from nowhere import *",
    "if __name__ == '__main__':\n    raise SystemExit(input())",
    "total = ways(7, 6)\nwhile total:\n    total += 1",
    "ways = ways(7, 6)",
    "for n in (1, 2):\n    ways = [n]\n    plt.plot(ways)",
    "range = 10\nmax = 3",
    "del ways",
    "from math import floor as ways",
    "breakpoint()",
    "data = open('results.csv').read()",
    "this is not Python",
    "print('unclosed'",
    "%matplotlib inline\n!pip install numpy",
    "def unused(:\n    pass",
    "class Unused(Undefined):\n    pass",
    "def test_ways():\n    assert ways(2, 6) == 1\ntest_ways()\n1 / 0",
]


def pieces(setup, half, naming="mean_roll = mean"):
    mean = f"def mean(sides):\n    if sides < 1:\n        raise ValueError\n    return (sides + 1) * {half}"
    return [setup, mean, naming, WAYS, ROLL_BEST]
