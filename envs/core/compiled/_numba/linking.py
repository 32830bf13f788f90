"""A kernel as LLVM code that is not yet optimised, and how it gets into the code that calls it."""

from dataclasses import dataclass
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.funcdesc import ExternalFunctionDescriptor
from numba.core.typing import signature

_ADDRESS = "numba.dynamic.globals"


@dataclass(eq=False)
class KernelCode:
    """One kernel's own code. It only declares its `callees`."""

    symbol: str
    arguments: tuple[Any, ...]
    result: Any
    bitcode: bytes
    callees: tuple["KernelCode", ...]
    portable: bool = True
    """False if it holds an address, which means nothing to another process."""

    @property
    def signature(self) -> Any:
        return signature(self.result, *self.arguments)

    def call(self, context: Any, builder: Any, values: Any) -> Any:
        library = context.active_code_library
        if isinstance(library, KernelLibrary):
            library.callees[self] = None
        else:
            context.add_linking_libs(self._reached({}))
        declared = ExternalFunctionDescriptor(self.symbol, self.result, self.arguments)
        return context.call_internal(builder, declared, self.signature, values)

    def _reached(self, found: dict["KernelCode", None]) -> dict["KernelCode", None]:
        if self not in found:
            found[self] = None
            for callee in self.callees:
                callee._reached(found)
        return found

    # What numba asks of a library that it links in.
    _reload_init = ()

    def _ensure_finalized(self) -> None:
        pass

    def _get_module_for_linking(self) -> Any:
        return llvm.parse_bitcode(self.bitcode)


class KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Collects a kernel's code while numba lowers it."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.callees: dict[KernelCode, None] = {}

    def add_llvm_module(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        self._final_module.link_in(module)

    def code(self, symbol: str, lowered: Any) -> KernelCode:
        """The code of the function that `lowered` describes, under the name `symbol`."""
        module = self._final_module
        for library in dict.fromkeys(self._linking_libraries):  # such as numba's own `min`
            module.link_in(library._get_module_for_linking(), preserve=True)
        # numba numbers its symbols anew in each process, so all but one are made private.
        portable = all(callee.portable for callee in self.callees)
        for value in (*module.functions, *module.global_variables):
            if value.name.startswith(_ADDRESS):
                portable = False
            elif not value.is_declaration:
                value.linkage = "internal"
        own = module.get_function(lowered.mangled_name)
        own.name, own.linkage = symbol, "weak_odr"
        arguments, callees = tuple(lowered.argtypes), tuple(self.callees)
        return KernelCode(
            symbol, arguments, lowered.restype, module.as_bitcode(), callees, portable
        )
