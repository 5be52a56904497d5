"""TF Serving's rules, checked on the written files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tensorflow.core.protobuf import saved_model_pb2
from tensorflow.python.framework import op_def_registry

from wordzoo.errors import UserError

_UNSERVABLE_OPS = (
    "PyFunc",
    "CudnnRNN",
    "Xla",
)  # the server has no Python, may have no GPU, and turns XLA off
_SAVES = {"SaveV2", "MergeV2Checkpoints", "ShardedFilename"}
_KEEPS_TO_ITSELF = re.compile(
    r"Assert|If|While|Case|StatefulPartitionedCall|RestoreV2|VarHandleOp|VarIsInitializedOp|DisableCopyOnRead"
    r"|(Read|Assign|AssignAdd)VariableOp|VariableShape|ResourceGather(Nd)?|DestroyResourceOp|HashTableV2"
    r"|LookupTable\w+|Sentencepiece\w+|Random\w+"
)


def _parsed(folder: Path) -> tuple[Any, list[Any], list[Any]]:
    """The graph, its functions, and all their nodes."""
    (graph,) = saved_model_pb2.SavedModel.FromString((folder / "saved_model.pb").read_bytes()).meta_graphs
    functions = list(graph.graph_def.library.function)
    return graph, functions, [*graph.graph_def.node, *(node for own in functions for node in own.node_def)]


def check_harmless(folder: Path) -> None:
    """Refuse a graph that could reach outside its own memory, since loading it runs parts of it."""
    graph, functions, nodes = _parsed(folder)
    ops = {node.op for node in nodes}
    is_stateful = {op: getattr(op_def_registry.get(op), "is_stateful", True) for op in ops}
    found = {op for op in ops if (is_stateful[op] and not _KEEPS_TO_ITSELF.fullmatch(op)) or "File" in op}
    # TensorFlow adds one function that saves a checkpoint. Nothing that loading runs may call it.
    saving = {own.signature.name for own in functions if any(node.op in _SAVES for node in own.node_def)}
    called = {value.func.name for own in functions for node in own.node_def for value in node.attr.values()}
    restored = set(graph.object_graph_def.concrete_functions)
    found = (found - _SAVES) | (saving & (called | restored) and {"SaveV2"})
    if found:
        raise UserError(f"The graph in {folder} holds {min(found)}, so it is not loaded; import its class.")


def problems(folder: Path) -> Iterator[str]:
    """Each way in which the server could not run the SavedModel."""
    graph, functions, nodes = _parsed(folder)
    for op in sorted({node.op for node in nodes if any(part in node.op for part in _UNSERVABLE_OPS)}):
        yield f"it holds the op {op}"
    if any(
        "_XlaMustCompile" in item.attr and item.attr["_XlaMustCompile"].b for item in [*nodes, *functions]
    ):
        yield "it holds a function with jit_compile=True"
    if "serving_default" not in graph.signature_def:
        yield "it has no serving_default signature"
    for name, signature in graph.signature_def.items():
        for key, tensor in (
            [] if name.startswith("__") else [*signature.inputs.items(), *signature.outputs.items()]
        ):
            dimensions = tensor.tensor_shape.dim
            if tensor.WhichOneof("encoding") != "name" or not dimensions or dimensions[0].size != -1:
                yield f"'{key}' of {name} is not a dense tensor with the batch first"


def check_saved_model(folder: Path) -> None:
    found = list(problems(folder))
    if found:
        raise UserError(f"TF Serving could not run this model, so it was not published: {'; '.join(found)}.")
