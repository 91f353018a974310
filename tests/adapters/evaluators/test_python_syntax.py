import ast
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from epistemics.adapters.evaluators.python_syntax import parse_python

OLD_ESCAPE = 'pattern = "\\d"\n'


def test_threads_parse_quietly_and_leave_the_hosts_warnings_alone():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            trees = list(pool.map(parse_python, [OLD_ESCAPE] * 2000))
    finally:
        sys.setswitchinterval(interval)
    assert {tree.body[0].value.value for tree in trees} == {"\\d"}
    with pytest.raises(SyntaxError):  # The suite turns warnings into errors.
        ast.parse(OLD_ESCAPE)
    with pytest.raises(UserWarning):
        warnings.warn("the host's own", stacklevel=1)
