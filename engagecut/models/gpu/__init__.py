"""The face networks on TensorRT. It needs the `gpu` or `gpu-rtx` extra."""
