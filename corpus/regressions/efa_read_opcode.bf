badflow 1
# The completion of a read has the opcode of a read.
needs efa, read

a, b = pair
post a op=read
