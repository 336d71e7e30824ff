badflow 1
# A DC target has no send queue, so it refuses the sends of two threads as it does those of one.
needs dc

a, b = pair type=dc
parallel schedule=4 switches=2
  post b
  post b
end
