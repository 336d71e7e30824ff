badflow 1
# A call of efadv takes its struct in any size from the oldest on, and reads no further than it is told.
needs efa
vary call line = qp "create_qp type=srd", cq create_cq
vary inlen = 0, 8, 9, 15, 16, 24, 200

made = $line inlen=$inlen
when inlen=0|8: expect made result=refused
when inlen=16|24|200: expect made result=ok
when inlen=9|15: next = $line
when inlen=9|15: expect next result=ok
