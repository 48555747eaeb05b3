//! The nearest right name to a misspelt one.

/// `; did you mean "space"?`, or nothing if no name is near. Ties go to the first in the alphabet.
pub fn did_you_mean<Name: AsRef<str>>(text: &str, names: impl IntoIterator<Item = Name>) -> String {
    let lower: String = text.chars().take(64).flat_map(char::to_lowercase).collect();
    let allowed = (lower.chars().count() / 3).max(1) + usize::from(lower.len() > 3);
    let scored = names.into_iter().map(|name| {
        let name = name.as_ref();
        let distance = strsim::damerau_levenshtein(&lower, &name.to_lowercase());
        let is_part = lower.len().min(name.len()) > 2 && (name.contains(&lower) || lower.contains(name));
        (if is_part { distance.min(allowed) } else { distance }, distance, name.to_owned())
    });
    let nearest = scored.filter(|(score, _, name)| *score <= allowed && name != text).min();
    nearest.map_or_else(String::new, |(.., name)| format!("; did you mean \"{name}\"?"))
}
