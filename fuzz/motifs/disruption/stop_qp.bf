badflow 1
# A QP stops, before or after the device has run.
weight 8
vary wait statement = none "", step step, no_poll "settle poll=no"

a, b = pair
$statement
include stop_qp
