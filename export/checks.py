"""TF Serving's rules, checked on the written files."""

from collections.abc import Iterator
from pathlib import Path

from tensorflow.core.protobuf import saved_model_pb2

from wordzoo.errors import UserError

_UNSERVABLE_OPS = (
    "PyFunc",
    "CudnnRNN",
    "Xla",
)  # the server has no Python, may have no GPU, and turns XLA off


def problems(folder: Path) -> Iterator[str]:
    """Each way in which the server could not run the SavedModel."""
    saved = saved_model_pb2.SavedModel.FromString((folder / "saved_model.pb").read_bytes())
    (graph,) = saved.meta_graphs
    functions = graph.graph_def.library.function
    nodes = [*graph.graph_def.node, *(node for function in functions for node in function.node_def)]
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
