#include "src/vnic/shim/store_instruction.h"

#include <string.h>

#if defined(__x86_64__)

#define IS_REX(byte) ((byte) >> 4 == 4)
#define REX_WIDE 8
#define REX_REGISTER 4
#define OPERAND_SIZE 0x66
#define ESCAPE 0x0f
#define MOV_REGISTER 0x89
#define MOV_CONSTANT 0xc7
#define MOVQ 0xd6   /* after OPERAND_SIZE and ESCAPE */
#define MOVLPS 0x13 /* after ESCAPE */

/* The length of a ModRM byte, with the SIB byte and the displacement that it calls for. */
static size_t operand_length(const uint8_t *operand)
{
	unsigned mode = operand[0] >> 6;
	bool has_sib = (operand[0] & 7) == 4;
	bool lacks_base = !mode && (operand[has_sib] & 7) == 5;

	return 1 + has_sib + (mode == 2 || lacks_base ? 4 : mode);
}

bool bf_shim_skip_store(ucontext_t *machine, uint64_t *value)
{
	static const int registers[] = { REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
					 REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
					 REG_R12, REG_R13, REG_R14, REG_R15 };
	greg_t *saved = machine->uc_mcontext.gregs;
	const uint8_t *next = (const uint8_t *)saved[REG_RIP];
	uint8_t rex, opcode;
	unsigned source;
	bool is_vector;
	int32_t constant;

	next += *next == OPERAND_SIZE;
	rex = IS_REX(*next) ? *next++ : 0;
	is_vector = *next == ESCAPE;
	opcode = next[is_vector];
	next += is_vector + 1;
	source = (*next >> 3 & 7) | (rex & REX_REGISTER ? 8 : 0);
	next += operand_length(next);
	if (is_vector && (opcode == MOVQ || opcode == MOVLPS)) {
		memcpy(value, &machine->uc_mcontext.fpregs->_xmm[source], sizeof(*value));
	} else if (!is_vector && (rex & REX_WIDE) && opcode == MOV_REGISTER) {
		*value = saved[registers[source]];
	} else if (!is_vector && (rex & REX_WIDE) && opcode == MOV_CONSTANT) {
		memcpy(&constant, next, sizeof(constant));
		next += sizeof(constant);
		*value = (int64_t)constant;
	} else {
		return false;
	}
	saved[REG_RIP] = (greg_t)next;
	return true;
}

#elif defined(__aarch64__)

#define ZERO_REGISTER 31

/* STR with an unsigned offset, STUR, STR with a register's offset, and STLR: none writes back. */
bool bf_shim_skip_store(ucontext_t *machine, uint64_t *value)
{
	uint32_t word = *(const uint32_t *)machine->uc_mcontext.pc, source = word % 32;

	if ((word & 0xffc00000) != 0xf9000000 && (word & 0xffe00c00) != 0xf8000000 &&
	    (word & 0xffe00c00) != 0xf8200800 && (word & 0xfffffc00) != 0xc89ffc00)
		return false;
	*value = source == ZERO_REGISTER ? 0 : machine->uc_mcontext.regs[source];
	machine->uc_mcontext.pc += sizeof(word);
	return true;
}

#else

bool bf_shim_skip_store(ucontext_t *machine __attribute__((unused)),
			uint64_t *value __attribute__((unused)))
{
	return false;
}

#endif
