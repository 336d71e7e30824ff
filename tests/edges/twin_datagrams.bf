badflow 1
# Of two equal datagrams, either may be the one that meets the short receive.
a, b = pair type=ud
repeat 2
  post a len=1
  post_recv b
  settle poll=no
  post_recv b len=1
end
