"""Listing and clearing variables."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from workbench.lang import runtime
from workbench.lang.errors import MatlabError, unsupported
from workbench.lang.lexer import KEYWORDS, LONGEST_NAME
from workbench.lang.values import Cell, Value, as_text, objects
from workbench.library import arguments
from workbench.library.callers import calling_unit
from workbench.library.registry import builtin

NAME = re.compile(rf"[A-Za-z][A-Za-z0-9_]{{0,{LONGEST_NAME - 1}}}")


def is_variable_name(text: str) -> bool:
    return bool(NAME.fullmatch(text)) and text not in KEYWORDS


@builtin("TF = isvarname(NAME)", takes="any")
def isvarname(name: Value) -> Value:
    """Whether NAME is text that could name a variable.

    >> disp([isvarname('x_1') isvarname('1x') isvarname('end')])
       1   0   0
    """
    return is_variable_name(as_text(name) or "")


@builtin("N = namelengthmax")
def namelengthmax() -> Value:
    """The most characters that a name may have.

    >> fprintf('%d\\n', namelengthmax)
    2048
    """
    return LONGEST_NAME


@builtin("X = ans")
def ans(*, nargout: int) -> None:
    """The variable that holds the last result that was not assigned. Until there is one, it shows nothing.

    >> 2 + 3; disp(ans)
         5
    """
    if nargout:
        raise MatlabError("MATLAB:UndefinedFunction", "ans has no value yet: no statement here has left a result.")


def _words(values: Sequence[Value], user: str) -> list[str]:
    return [arguments.text(value, user, "names as text") for value in values]


def name_patterns(words: Sequence[str], user: str) -> list[re.Pattern[str]]:
    """From names, in which * stands for any characters, and from the regular expressions after -regexp."""
    patterns, is_regular = [], False
    for word in words:
        if word == "-regexp":
            is_regular = True
        elif word.startswith("-"):
            raise unsupported(f"The option '{word}' of {user}")
        elif not is_regular:
            patterns.append(re.compile(f"^{'.*'.join(map(re.escape, word.split('*')))}$"))
        else:
            try:
                patterns.append(re.compile(word))
            except re.error:
                raise arguments.invalid(user, "a regular expression", word) from None
    return patterns


def _matching(names: Iterable[str], words: Sequence[str], user: str) -> list[str]:
    """With no words, all the names."""
    patterns = name_patterns(words, user)
    return sorted(name for name in names if not words or any(pattern.search(name) for pattern in patterns))


def _variables_in_file(file: str, words: Sequence[str], user: str) -> dict[str, Value]:
    from workbench.library.files import locating, mat_files

    path = locating.existing(file, user, f"MATLAB:{user}:fileIO", ".mat")
    names = _matching(mat_files.names_in(path), words, user)
    values = mat_files.load(path, set(names).__contains__)[0] if user == "whos" else {}
    return {name: values.get(name) for name in names}


def listed_variables(patterns: Sequence[Value], user: str) -> dict[str, Value]:
    interpreter, words = runtime.current(), _words(patterns, user)
    if words[:1] == ["-file"] and words[1:]:
        return _variables_in_file(words[1], words[2:], user)
    is_global = words[:1] == ["global"]
    cells = interpreter.globals if is_global else interpreter.frames[-1].cells
    values = {name: cells[name].cell_contents for name in _matching(cells, words[1:] if is_global else words, user)}
    return {name: value for name, value in values.items() if value is not None}


@builtin("NAMES = who(PATTERN, ...)")
def who(*patterns: Value, nargout: int) -> Value:
    """The names of the variables, or of those that match. It takes global and -regexp as clear does.

    >> b = 1; a = 2; names = who; disp(names{1})
    a
    """
    interpreter, names = runtime.current(), list(listed_variables(patterns, "who"))
    if nargout:
        return Cell(objects(names, (len(names), 1 if names else 0)))
    if names:
        interpreter.write(f"\nYour variables are:\n\n{'  '.join(names)}\n\n")
    return None


def _clear_variables(names: Iterable[str]) -> None:
    frame = runtime.current().frames[-1]
    for name in names:
        frame.clear(name)


def _clear_globals(names: Iterable[str]) -> None:
    interpreter = runtime.current()
    frame = interpreter.frames[-1]
    for name in names:
        cell = interpreter.globals.pop(name)
        # Calls further out are in mid-statement and cannot be given another cell, so they see this one emptied.
        cell.cell_contents = None
        if frame.cells.get(name) is cell:
            frame.clear(name)


def _clear_function(name: str) -> None:
    """Reset the persistent variables of a file's functions, unless one of them is running."""
    interpreter = runtime.current()
    if file := interpreter.path.locate(name, calling_unit().scope.path):
        interpreter.path.forget_files([file])


@builtin("clear(NAME, ...)")
def clear(*names: Value) -> None:
    """Remove all variables, or those named. A function's name resets its persistent variables.

    In a name, * stands for any characters; after -regexp the names are regular expressions.
    The first word may be variables, global (remove globals everywhere), functions (reset them all), or all.

    >> a1 = 1; a2 = 2; b = 3; clear a*; disp(numel(who))
         1
    """
    interpreter, words = runtime.current(), _words(names, "clear")
    interpreter.keepsakes.clear()
    variables = interpreter.frames[-1].names()
    # A variable that is called `all` or `functions` comes before the keyword.
    match words[0] if words and words[0] not in variables else None:
        case "global" | "-global":
            _clear_globals(_matching(interpreter.globals, words[1:], "clear"))
        case "variables":
            _clear_variables(_matching(variables, words[1:], "clear"))
        case "all" | "classes" | "functions" if len(words) > 1:
            raise arguments.invalid("clear", f"nothing after '{words[0]}'", words[1])
        case "all" | "classes":
            _clear_variables(variables)
            _clear_globals(list(interpreter.globals))
            interpreter.path.forget_files()
            interpreter.finalizers.collect()
        case "import":
            interpreter.imports.clear()
            interpreter.path.refresh()
        case None if not words:
            _clear_variables(variables)
            interpreter.finalizers.collect()
        case "functions":
            interpreter.path.forget_files()
        case _:
            _clear_variables(_matching(variables, words, "clear"))
            for word in words[: words.index("-regexp")] if "-regexp" in words else words:
                if word not in variables and all(map(is_variable_name, word.split("."))):
                    _clear_function(word)


@builtin("clearvars(NAME, ...)")
def clearvars(*names: Value) -> None:
    """Remove all variables, or those named, but not those after -except. With -global first, remove globals.

    Both lists take * and -regexp, as clear does.

    >> a = 1; b = 2; c = 3; clearvars -except b; disp(numel(who))
         1
    """
    interpreter, words = runtime.current(), _words(names, "clearvars")
    is_global = words[:1] == ["-global"]
    if is_global:
        known, words = list(interpreter.globals), words[1:]
    else:
        known = interpreter.frames[-1].names()
    split = words.index("-except") if "-except" in words else len(words)
    spared = _matching(known, words[split + 1 :], "clearvars") if words[split + 1 :] else []
    removed = [name for name in _matching(known, words[:split], "clearvars") if name not in spared]
    (_clear_globals if is_global else _clear_variables)(removed)
