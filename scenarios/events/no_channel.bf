badflow 1
# A CQ that is armed without a channel still gives its completions.

a, b = pair
arm_cq a
r = post_recv b
w = post a
settle
expect w status=success
expect r status=success data=w
