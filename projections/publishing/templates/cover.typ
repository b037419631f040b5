// A title or a name runs in the direction of most of its letters.
#let is-rtl(words) = {
  let count(pattern) = words.matches(regex(pattern)).len()
  2 * count("[\p{Hebrew}\p{Arabic}\p{Syriac}\p{Thaana}\p{Nko}]") > count("\p{L}")
}
#let directed(words) = if is-rtl(words) { text(dir: rtl, words) } else { words }

// A book's cover: the picture that was given, or one made from the title and a portrait.
// For a press it keeps clear of the paper's edge, where ink would need a bleed.
#let cover(book) = {
  let (ground, ink, gilt) = if book.print { (none, black, luma(85)) } else { (rgb("#1f2b31"), rgb("#f1ebdc"), rgb("#b9a578")) }
  let (picture, portrait, names) = book.cover
  set text(font: "Libertinus Serif", fill: ink, hyphenate: false)
  set par(justify: false, first-line-indent: 0pt, leading: 0.4em)
  let made(room) = {
    let unit = room.width / 100
    let sized(words, size, fits) = text(size: size * unit * calc.min(1, calc.sqrt(fits / calc.max(1, words.clusters().len()))), directed(words))
    block(width: 100%, height: 100%, stroke: 0.6pt + gilt, inset: 8 * unit, align(center, {
      set block(spacing: 0pt)
      set par(spacing: 0pt)
      v(2fr)
      sized(book.title, 10.5, 36)
      v(6 * unit)
      line(length: 12 * unit, stroke: 0.6pt + gilt)
      v(6 * unit)
      emph(sized(book.subtitle, 4.8, 60))
      if portrait != none {
        v(1.5fr)
        block(stroke: 0.6pt + gilt, inset: unit, image(portrait, width: 46 * unit, height: 56 * unit, fit: "cover", alt: "A portrait"))
      }
      v(if portrait == none { 4fr } else { 2fr })
      text(tracking: 0.3 * unit, fill: gilt, smallcaps(sized(names, 3.8, 80)))
    }))
  }
  if picture == none {
    page(fill: ground, margin: 11mm, layout(made))
  } else {
    page(fill: ground, margin: if book.print { 11mm } else { 0pt }, image(picture, width: 100%, height: 100%, fit: "contain", alt: book.title))
  }
}
