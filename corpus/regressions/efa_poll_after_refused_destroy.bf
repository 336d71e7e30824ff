badflow 1
# A CQ whose destroy was refused can be polled.
needs efa, cq_ex

queue = create_cq via=ex
a, b = pair cq=queue
destroy queue
