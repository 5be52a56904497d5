"""Runs a SavedModel as TF Serving does: the C++ loader and a Session, with XLA off and no Python TensorFlow.

Reads {"folder", "texts", "calls": [{"feed", "fetch"}]} on standard input; prints the floats fetched.
"""

import ctypes
import importlib.util
import json
import sys
from ctypes import byref, c_char_p, c_float, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path

STRING_TYPE, STRING_BYTES = 7, 24


class Port(ctypes.Structure):
    _fields_ = (("operation", c_void_p), ("index", c_int))


package = Path(importlib.util.find_spec("tensorflow").origin).parent
ctypes.CDLL(package / "libtensorflow_framework.so.2", ctypes.RTLD_GLOBAL)
library = ctypes.CDLL(package / "libtensorflow_cc.so.2", ctypes.RTLD_GLOBAL)
library._ZN10tensorflow21DisableXlaCompilationEv()


def api(name, *arguments, returns=c_void_p):
    function = getattr(library, f"TF_{name}")
    function.restype = returns
    result = function(*arguments)
    return c_void_p(result) if returns is c_void_p else result


def checked(name, *arguments):
    status = api("NewStatus")
    result = api(name, *arguments, status)
    if api("GetCode", status, returns=c_int):
        sys.exit(api("Message", status, returns=c_char_p).decode())
    return result


request = json.load(sys.stdin)
for ops in (package.parent / "tensorflow_text/python/ops").glob("_*.so"):
    checked("LoadLibrary", bytes(ops))
graph, tags = api("NewGraph"), (c_char_p * 1)(b"serve")
session = checked(
    "LoadSessionFromSavedModel",
    api("NewSessionOptions"),
    None,
    request["folder"].encode(),
    tags,
    1,
    graph,
    None,
)


def port(name):
    operation, index = name.split(":")
    return byref(Port(api("GraphOperationByName", graph, operation.encode()), int(index)))


texts = [text.encode() for text in request["texts"]]
feed = api("AllocateTensor", STRING_TYPE, byref(c_int64(len(texts))), 1, c_size_t(STRING_BYTES * len(texts)))
for position, text in enumerate(texts):
    cell = c_void_p(api("TensorData", feed).value + STRING_BYTES * position)
    api("StringInit", cell)
    api("StringCopy", cell, text, c_size_t(len(text)))
results = []
for call in request["calls"]:
    fetched = c_void_p()
    checked(
        "SessionRun",
        session,
        None,
        port(call["feed"]),
        byref(feed),
        1,
        port(call["fetch"]),
        byref(fetched),
        1,
        None,
        0,
        None,
    )
    size = api("TensorElementCount", fetched, returns=c_int64)
    results.append(list((c_float * size).from_address(api("TensorData", fetched).value)))
print(json.dumps(results))
