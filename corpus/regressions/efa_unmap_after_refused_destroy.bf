badflow 1
# A CQ whose destroy was refused for a QP has its ring unmapped only once.
needs efa, virtual

queue = create_cq
a = create_qp cq=queue
destroy queue
destroy a
destroy queue
