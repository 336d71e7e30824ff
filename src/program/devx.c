#include "src/program/devx.h"

enum bf_devx_family bf_devx_family(enum bf_devx_object object)
{
	/* clang-format off */
	switch (object) {
	case BF_DEVX_UMEM:		return BF_FAMILY_UMEM;
	case BF_DEVX_UAR:
	case BF_DEVX_UAR_NC:
	case BF_DEVX_UAR_DEDICATED:	return BF_FAMILY_UAR;
	case BF_DEVX_VAR:
	case BF_DEVX_VAR_TLP:		return BF_FAMILY_VAR;
	case BF_DEVX_PACING:
	case BF_DEVX_PACING_DEDICATED:	return BF_FAMILY_PACING;
	case BF_DEVX_RESERVED_QPN:	return BF_FAMILY_RESERVED_QPN;
	case BF_DEVX_MSI_VECTOR:	return BF_FAMILY_MSI_VECTOR;
	case BF_DEVX_EQ:		return BF_FAMILY_EQ;
	case BF_DEVX_CMD_COMP:		return BF_FAMILY_CMD_COMP;
	case BF_DEVX_EVENT_CHANNEL:
	case BF_DEVX_COOKIE_CHANNEL:	return BF_FAMILY_EVENT_CHANNEL;
	default:			return BF_FAMILY_OBJ;
	}
	/* clang-format on */
}
