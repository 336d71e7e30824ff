badflow 1
# A device without notifications refuses to arm a CQ, or ignores the call.
needs virtual, efa

choose lacks=notifications
open_device
q = create_cq
arm_cq q
