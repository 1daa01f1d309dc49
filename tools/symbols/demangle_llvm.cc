/* demangle_llvm.cc: LLVM's demangler, which has only a C++ interface, for C. */
#include "symbols/demangle.h"

#include <cstring>
#include <llvm/Demangle/Demangle.h>

char *demangle_with_llvm(const char *symbol)
{
	llvm::ItaniumPartialDemangler parts;
	std::string whole;

	if (symbol[1] == 'Z' && !parts.partialDemangle(symbol) && parts.isFunction())
		return parts.getFunctionName(nullptr, nullptr);
	return llvm::nonMicrosoftDemangle(symbol, whole) ? strdup(whole.c_str()) : nullptr;
}
