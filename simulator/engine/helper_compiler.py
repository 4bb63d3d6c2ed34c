"""How numba compiles a function that only other compiled code calls. Importing this loads numba.

Left to itself, it optimises each such helper and makes machine code of it, and then does both
again inside every caller, all the way up. Here that is done once, for the whole loop.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _HelperCode(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """Its own lines have been tidied already. The rest waits for the whole loop."""

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # which keeps a copy for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # LLVM makes no machine code of these
        super()._finalize_final_module()


class HelperCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        state = self.state
        state.library = _HelperCode(state.targetctx.codegen(), state.func_id.func_qualname)
        return super().define_pipelines()
