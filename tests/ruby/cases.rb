# The cases of test_ruby.py. Each argument names one. Work is measured by the thread's CPU clock.

def clock
  Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID, :float_millisecond)
end

def churn
  i = 0
  i += 1 while i < 20_000
end

def repeat(milliseconds)
  stop = clock + milliseconds
  yield while clock < stop
end

def spin(milliseconds = 15)
  stop = clock + milliseconds
  churn while clock < stop
end

module Shop
  module Taxed
    def tax = spin
  end

  class Cart
    include Taxed

    spin

    def self.build = spin
    def total = spin
    def größe = spin
    def lines = [1].each { [2].each { spin } }
    def matching = 'a'.match?(/a/) && 'a' =~ /a/ && spin
    def original = spin
    alias other original
    define_method(:defined) { spin }
  end

  class Basket < Cart
    def total = [super]
  end
end

def names
  cart = Shop::Basket.new
  %i[total tax größe lines matching other defined].each { |name| cart.send(name) }
  Shop::Cart.build
  Class.new { def nameless = spin }.new.nameless
  eval('spin', binding, '(made up)') # rubocop:disable Style/EvalWithLocation
end

def rescuing
  raise ArgumentError
rescue ArgumentError
  spin(30) # the rescue line
end

def extensions
  require 'stringio'
  require 'zlib'
  text = Random.new(1).bytes(100_000)
  repeat(40) { Zlib::Deflate.deflate(text) }
  StringIO.new("a\n").each_line { spin(40) }
end

def fibers
  Fiber.new { Enumerator.new { |items| items << spin(30) }.next }.resume
  Fiber.new { spin(30) }.transfer
end

def forking
  Process.wait(fork { spin(30) })
end

def descend(depth)
  depth.zero? ? spin(30) : [1].each { descend(depth - 1) }
end

def deep
  descend(600)
end

def collecting
  kept = Array.new(50_000) { [] }
  repeat(100) { 1000.times { |index| kept[index] = "#{index} " * 3 } }
  15.times { GC.start }
end

def compiling
  text = "x = [1, 2].map { |a| a * 2 + 1 }\n" * 300
  repeat(60) { RubyVM::InstructionSequence.compile(text) }
end

def counts
  puts GC.stat.values_at(:minor_gc_count, :major_gc_count).join(' ')
end

def working = spin(250)
def sleeping = sleep

def threads
  sleeper = Thread.new { sleeping }
  workers = Array.new(2) { Thread.new { working } }
  workers.each_with_index { |thread, index| thread.name = "a worker with a long name #{index}" }
  workers.each(&:join)
  sleeper.kill.join
end

def leaf = nil
def failing = raise(ArgumentError)

def attempt
  failing
rescue ArgumentError
  leaf
end

Object.define_method(:by_block) { leaf }

def calling
  100.times { attempt }
  30.times { by_block }
  fiber = Fiber.new { loop { Fiber.yield leaf } }
  20.times { fiber.resume }
  Thread.new { 5.times { leaf } }.join
end

def fibonacci(number) = number < 2 ? number : fibonacci(number - 1) + fibonacci(number - 2)

def mapping = [18].map { |number| fibonacci(number) }

# It is called only once, so the interpreter runs it.
def compiled
  stop = clock + 200
  mapping while clock < stop
end

def computing = 150.times { churn }
def matching = 20_000.times { |number| "order #{number} of 7".sub(/(\d+) of (\d+)/, '\2/\1') }
def sorting = 20.times { (1..5000).sort_by { |number| number * 7919 % 1009 } }

def warm_up = 4.times { [matching, sorting] }

def timing
  warm_up # so that the heap has grown, and the kernel has little to do
  %i[computing matching sorting].each do |name|
    start = clock
    4.times { send(name) }
    puts "Object##{name} #{clock - start}"
  end
end

def collecting_by_its_clock
  before = GC.total_time
  collecting
  puts GC.total_time - before
end

def in_ractor = spin(60)

def ractors
  Warning[:experimental] = false
  Array.new(2) { Ractor.new { in_ractor } }.each do |ractor|
    ractor.respond_to?(:take) ? ractor.take : ractor.join
  end
end

def waiting
  puts 'ready'
  $stdout.flush
  $stdin.gets
end

ARGV.each { |name| send(name) }
