badflow 1
# A CQ whose destroy was refused can be polled.
needs siw

queue = create_cq
a = create_qp cq=queue
destroy queue
poll queue
