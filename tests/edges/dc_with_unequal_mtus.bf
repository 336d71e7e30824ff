badflow 1
# A DC initiator and its target may disagree on the MTU.
needs dc

a, b = pair type=dc mtu=1024
connect a b
post_recv b len=1025
post a len=1025
