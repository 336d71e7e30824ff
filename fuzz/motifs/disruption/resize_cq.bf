badflow 1
# The CQ of a QP is resized.
weight 2
needs resize_cq
vary size = 1, 4, 16, 64, 256

a, b = pair
when maybe=yes: settle poll=no
resize_cq $either_qp cqe=$size
