badflow 1
# A send whose receive is posted only after the device has run.
weight 2
vary wait = step, settle

a, b = pair
post a api=$api len=$len
$wait
post_recv b len=$len+40
include pause
