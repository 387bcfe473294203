"""Compiles an agent's sources to bytecode, and reports what would break at start."""

import _ast
import binascii
import importlib.util
import marshal

import pawl
from _pawl_imports import ImportCheck
from _pawl_leading import LeadingImports
from _pawl_start import Fault, Start
from _pawl_syntax import most_namesakes

# Bytecode that is never compared with its source stays valid wherever the image is unpacked.
UNCHECKED_HASH = (0b01).to_bytes(4, "little")
# Python compares each function with every earlier one of its name, so 100,000 of them take minutes to compile.
MAX_NAMESAKES = 5000

sources: dict[str, str] = pawl.params["sources"]
trees: dict[str, _ast.Module] = {}
bytecode: dict[str, str] = {}
faults: list[Fault] = []

for path, text in sources.items():
    try:
        tree = compile(text, f"/agent/{path}", "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
        assert isinstance(tree, _ast.Module)
        trees[path] = tree
        if len(text) > 8 * MAX_NAMESAKES and most_namesakes(tree) > MAX_NAMESAKES:
            message = f"{path} has over {MAX_NAMESAKES} functions of one name, or of none. Split the file."
            faults.append({"code": "LIMIT_EXCEEDED", "message": message, "file": path, "line": None})
            continue
        code = compile(tree, f"/agent/{path}", "exec", dont_inherit=True)
    except SyntaxError as error:
        message = f"{path}, line {error.lineno}: {error.msg}"
        faults.append({"code": "SYNTAX_ERROR", "message": message, "file": path, "line": error.lineno})
    except (RecursionError, MemoryError):
        # Python's parser gives a MemoryError for either.
        message = f"{path} is nested too deeply, or is too large to compile in the build's memory. Put data in a data file."
        faults.append({"code": "SYNTAX_ERROR", "message": message, "file": path, "line": None})
    else:
        header = importlib.util.MAGIC_NUMBER + UNCHECKED_HASH + importlib.util.source_hash(text.encode())
        encoded = binascii.b2a_base64(header + marshal.dumps(code), newline=False)
        bytecode[importlib.util.cache_from_source(path)] = encoded.decode()

if faults:
    pawl.output({"faults": faults})
else:
    start = Start(pawl.params["entry"], trees, pawl.params["roots"], pawl.params["functions"])
    check = ImportCheck(trees, pawl.params["paths"], start)
    faults = check.at_start()
    imports = [] if faults else LeadingImports(check).starting_with(start.files)
    warnings = [*check.later(), *start.warnings]
    pawl.output({"faults": faults, "warnings": warnings, "bytecode": bytecode, "imports": imports, "start": start.plan()})
