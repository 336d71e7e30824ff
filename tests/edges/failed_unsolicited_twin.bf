badflow 1
# Of two like unsolicited writes, the one that may fail need not be the one that has come.
vary other = sure, doubtful
vary first = target, sender

queue = create_cq side=peer
a, b = pair qp_flags=unsolicited peer_cq=queue
gone = reg_mr pd=b
kept = reg_mr pd=b
post a op=write_imm remote=gone:0
destroy gone
post a op=write_imm remote=kept:0
step
when other=doubtful: destroy kept
when first=target: poll queue
when first=sender: poll a count=2
