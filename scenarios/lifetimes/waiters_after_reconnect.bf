badflow 1
# On SRD QPs that were connected anew, one of three sends waits on when there are two receives.
needs srd, model

a, b = pair
connect a b
post a
repeat 2
  r = post_recv b
  post a
  poll b
end
settle
expect r status=success
