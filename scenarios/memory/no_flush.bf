badflow 1
# A library that has no flush and no atomic write refuses a QP with their builders.
needs wr_api, !flush, !rxe
vary builder = flush, atomic_write

refused = create_qp ops=send|$builder
made = create_qp ops=send
expect refused result=refused
expect made result=ok
