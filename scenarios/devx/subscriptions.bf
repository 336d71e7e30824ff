badflow 1
# A subscription with an event that does not exist is refused, and one may outlive its queue.
needs devx
vary by = no, yes

events = create_devx devx_object=event_channel
c = create_qp type=devx
bad = subscribe_devx events devx_queue=c devx_events=invalid by_eventfd=$by
when by=no: last = subscribe_devx events devx_queue=c devx_events=qp_fatal|qp_req_err|invalid
good = subscribe_devx events devx_queue=c by_eventfd=$by
port = subscribe_devx events by_eventfd=$by
destroy c
read_devx events
expect bad result=refused
when by=no: expect last result=refused
expect good result=ok if=model
expect port result=ok if=model
