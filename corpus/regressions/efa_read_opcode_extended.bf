badflow 1
# On an extended CQ too, the completion of a read has the opcode of a read.
needs efa, read, cq_ex

queue = create_cq via=ex
a, b = pair cq=queue
post a op=read
