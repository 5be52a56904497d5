"""Runs a SavedModel as TF Serving does: the C++ loader and a Session, with XLA off and no Python TensorFlow.

Reads {"folder", "calls": [{"feeds": {tensor: texts}, "fetches": [tensor]}]} on standard input, and prints
{"version", "results"}: for each call, the shape and the flat values of each tensor fetched.
"""

import ctypes
import importlib.util
import json
import sys
from ctypes import byref, c_bool, c_char_p, c_double, c_float, c_int, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path

STRING_TYPE, STRING_BYTES = 7, 24
NUMBER_TYPES = {1: c_float, 2: c_double, 3: c_int32, 9: c_int64, 10: c_bool}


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


def ports(graph, names):
    parts = [name.split(":") for name in names]
    found = [Port(api("GraphOperationByName", graph, name.encode()), int(index)) for name, index in parts]
    return (Port * len(found))(*found)


def cells(tensor):
    start, count = api("TensorData", tensor).value, api("TensorElementCount", tensor, returns=c_int64)
    return [c_void_p(start + STRING_BYTES * position) for position in range(count)]


def tensor_of(texts):
    size = len(texts)
    tensor = api("AllocateTensor", STRING_TYPE, byref(c_int64(size)), 1, c_size_t(STRING_BYTES * size))
    for cell, text in zip(cells(tensor), map(str.encode, texts), strict=True):
        api("StringInit", cell)
        api("StringCopy", cell, text, c_size_t(len(text)))
    return tensor


def contents(tensor):
    kind, rank = api("TensorType", tensor, returns=c_int), api("NumDims", tensor, returns=c_int)
    if kind == STRING_TYPE:
        spans = [
            (api("StringGetDataPointer", cell), api("StringGetSize", cell, returns=c_size_t))
            for cell in cells(tensor)
        ]
        values = [ctypes.string_at(*span).decode() for span in spans]  # REST, too, needs valid UTF-8
    else:
        size = api("TensorElementCount", tensor, returns=c_int64)
        values = list((NUMBER_TYPES[kind] * size).from_address(api("TensorData", tensor).value or 0))
    return {"shape": [api("Dim", tensor, axis, returns=c_int64) for axis in range(rank)], "values": values}


def run(session, graph, feeds, fetches):
    fed, fetched = (c_void_p * len(feeds))(*map(tensor_of, feeds.values())), (c_void_p * len(fetches))()
    inputs, outputs = (ports(graph, feeds), fed, len(fed)), (ports(graph, fetches), fetched, len(fetched))
    checked("SessionRun", session, None, *inputs, *outputs, None, 0, None)
    return [contents(c_void_p(tensor)) for tensor in fetched]


request = json.load(sys.stdin)
for ops in (package.parent / "tensorflow_text/python/ops").glob("_*.so"):
    checked("LoadLibrary", bytes(ops))
graph, tags, folder = api("NewGraph"), (c_char_p * 1)(b"serve"), request["folder"].encode()
session = checked("LoadSessionFromSavedModel", api("NewSessionOptions"), None, folder, tags, 1, graph, None)
results = [run(session, graph, **call) for call in request["calls"]]
print(json.dumps({"version": api("Version", returns=c_char_p).decode(), "results": results}))
