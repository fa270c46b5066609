# Turns Markdown pages into HTML, with RDoc.

require 'rdoc'

formatter = RDoc::Markup::ToHtml.new(RDoc::Options.new)
pages = ARGV.map do |path|
  document = RDoc::Markdown.parse(File.read(path)) # the slow line
  formatter.convert(document)
end
puts pages.sum(&:size)
