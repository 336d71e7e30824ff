badflow 1
# A malformed WQE fails its QP, writes nothing, and takes no earlier request with it.
needs exclusive
vary type need = devx devx, rc raw_wqe
vary fault field value = opcode opcode 0x7e, qpn qpn 1, too_short ds 1, longer byte_count 0x100000
needs $need

a, b = pair type=$type
good = post a api=raw op=write
settle
bad = post a api=raw op=write wqe_field=$field wqe_value=$value
settle
expect good status=success data=good
expect bad completions=1 unchanged=yes
