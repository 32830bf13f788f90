"""From a kernel's Python to LLVM code: numba's own passes, without their bookkeeping."""

from collections.abc import Callable
from types import CodeType
from typing import Any

from numba import types
from numba.core import compiler, ir, lowering, typed_passes, untyped_passes
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.registry import cpu_target

from touchline.envs.core.compiled._numba import OPTIONS
from touchline.envs.core.compiled._numba.linking import KernelCode, KernelLibrary


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(part) for part in index])
    return types.uintp if isinstance(index, types.Integer) else index


@register_pass(mutates_CFG=False, analysis_only=False)
class _IndexAsInC(FunctionPass):  # type: ignore[misc]
    """Drop the test for a negative index at every access, which is a tenth of a step's time."""

    _name = "touchline_index_as_in_c"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            indexes = isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"
            if indexes and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[node]
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


class _RememberedTyping:
    """numba's typing context. By itself it tries every overload of `+` again at every sum."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._signatures: dict[tuple[Any, ...], Any] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        module = getattr(getattr(function, "typing_key", function), "__module__", None)
        if keywords or module not in ("builtins", "_operator"):
            return self._context.resolve_function_type(function, arguments, keywords)
        if (key := (function, *arguments)) not in self._signatures:
            self._signatures[key] = self._context.resolve_function_type(function, arguments, {})
        return self._signatures[key]


_typing = _RememberedTyping(cpu_target.typing_context)


class _Lower(lowering.Lower):  # type: ignore[misc]
    def lower_binop(self, result: Any, expression: Any, operator: Any) -> Any:
        """numba's own first fails to treat each side as a constant, which only `**` needs."""
        if expression.static_rhs is not ir.UNDEFINED or expression.static_lhs is not ir.UNDEFINED:
            return super().lower_binop(result, expression, operator)
        typed, function = self.fndesc.calltypes[expression], _typing.resolve_value_type(operator)
        sides = zip((expression.lhs, expression.rhs), typed.args, strict=True)
        values = tuple(self._cast_var(side, kind) for side, kind in sides)
        signature = _typing.resolve_function_type(function, typed.args, {})
        value = self.context.get_function(function, signature)(self.builder, values)
        return self.context.cast(self.builder, value, typed.return_type, result)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "touchline_lowering"
    lowering_class = _Lower


class _BarePasses(PassManager):  # type: ignore[misc]
    def _runPass(self, index: int, one: Any, state: Any) -> None:  # noqa: N802
        """numba's own spells out the record types before each pass, and analyses the code after."""
        one.run_pass(state)


_NOT_FOR_PLAIN_CODE = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    typed_passes.NopythonRewrites,
    typed_passes.IRLegalization,  # it marks where to release references, and kernels count none
    typed_passes.AnnotateTypes,
)


def _is_plain(code: CodeType) -> bool:
    """Whether it has no inner function, comprehension or unrolled loop."""
    inner = any(isinstance(constant, CodeType) for constant in code.co_consts)
    return not inner and "literal_unroll" not in code.co_names


class _KernelCompiler(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        if _is_plain(self.state.func_id.code):
            own, needed = {typed_passes.NativeLowering: _Lowering}, passes.passes
            passes = _BarePasses(passes.pipeline_name)
            passes.passes = [
                (own.get(kind, kind), text)
                for kind, text in needed
                if kind not in _NOT_FOR_PLAIN_CODE
            ]
        passes.add_pass_after(_IndexAsInC, typed_passes.NopythonTypeInference)
        passes.finalize()
        return [passes]


def lower(
    function: Callable[..., Any], arguments: tuple[Any, ...], inline: bool, symbol: str
) -> KernelCode:
    flags, context = compiler.Flags(), cpu_target.target_context
    options = {**OPTIONS, "no_cpython_wrapper": True, "forceinline": inline}
    cpu_target.options.parse_as_flags(flags, options)
    flags.no_compile = flags.no_cfunc_wrapper = True
    library = KernelLibrary(context.codegen(), function.__qualname__)
    pipeline = _KernelCompiler(_typing, context, library, arguments, None, flags, {})
    return library.code(symbol, pipeline.compile_extra(function).fndesc)
