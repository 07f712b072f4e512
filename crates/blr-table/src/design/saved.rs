//! A design as it is kept in a model file.

use blr_formula::{AsWritten, Formula, Value};
use blr_text::{message, quoted};

use super::{
    Design, Extent, Seen, Variable,
    layout::{Layout, Parts, Weighting},
    levels::Order,
};
use crate::{
    error::{Error, Result},
    schema,
};

impl Design {
    pub(crate) fn save(&self) -> schema::Design {
        let parts = &self.layout.parts;
        let expression = |given: &Option<Weighting>| {
            let Weighting { text, value } = given.as_ref()?;
            (!matches!(value, Value::Column(name) if name == text)).then(|| value.to_string())
        };
        schema::Design {
            target: parts.target.to_string(),
            terms: parts.mean.texts(),
            noise_terms: parts.noise.as_ref().map(|terms| terms.texts()),
            weights: self.weights().map(str::to_owned),
            counts: self.counts().map(str::to_owned),
            weights_expression: expression(&parts.weights),
            counts_expression: expression(&parts.counts),
            scales: self.layout.scales.clone(),
            ranges: self.ranges.clone(),
            anchor: self.anchor.clone(),
            columns: self.variables.iter().map(Variable::save).collect(),
        }
    }

    /// Returns the design of a model that has learned `rows` rows, if the parts hold together.
    pub(crate) fn restore(saved: schema::Design, formula: &str, rows: u64) -> Result<Self> {
        let printed = |terms: &[String]| {
            Formula::parse_printed(&format!("{} ~ {}", saved.target, terms.join(" + ")))
        };
        let mean = printed(&saved.terms)?;
        let noise = saved.noise_terms.as_deref().map(|terms| printed(terms)?.terms(&mut AsWritten));
        let weighting = |text: Option<String>, expression: Option<String>| -> Result<_> {
            let value = expression.as_deref().map(Value::parse_printed).transpose()?;
            let column = |text: &String| Value::Column(text.clone());
            Ok(text.map(|text| Weighting { value: value.unwrap_or_else(|| column(&text)), text }))
        };
        let parts = Parts {
            target: mean.target(&mut AsWritten)?,
            mean: mean.terms(&mut AsWritten)?,
            noise: noise.transpose()?,
            weights: weighting(saved.weights, saved.weights_expression)?,
            counts: weighting(saved.counts, saved.counts_expression)?,
        };
        let mut layout = Layout::new(&Formula::parse(formula)?, parts, &[])?;
        layout.scales = saved.scales;
        if !layout.unknown_scales().is_empty() || layout.scales.values().any(|own| own[1] <= 0.0) {
            return Err(Error::Unsuitable("its scales are not those of its terms".into()));
        }
        let columns = saved.columns.into_iter().map(|column| Variable::restore(column, rows));
        let columns = columns.collect::<Result<Vec<_>>>()?;
        let sources = layout.sources.iter().map(|source| (&source.name, source.is_levels));
        if !sources.eq(columns.iter().map(|column| (&column.name, column.seen.is_levels()))) {
            return Err(Error::Unsuitable("its columns are not those of its terms".into()));
        }
        let mut design = Self::assemble(layout, columns);
        (design.ranges, design.anchor) = (saved.ranges, saved.anchor);
        design.rebuild().map(|()| design)
    }
}

impl Variable {
    fn save(&self) -> schema::Column {
        let extent = |Extent { rows, least, greatest, sum }| {
            Some(schema::Extent { rows, least, greatest, sum })
        };
        let Order { reference, declared } = self.order.clone();
        let column =
            schema::Column { name: self.name.clone(), reference, declared, ..Default::default() };
        match self.seen.clone() {
            Seen::Numbers(numbers) => schema::Column { numbers: extent(numbers), ..column },
            Seen::Dates(dates) => schema::Column { dates: extent(dates), ..column },
            Seen::Levels(levels) => schema::Column { levels: Some(levels), ..column },
        }
    }

    fn restore(
        schema::Column { name, numbers, dates, levels, reference, declared }: schema::Column,
        rows: u64,
    ) -> Result<Self> {
        let extent =
            |schema::Extent { rows, least, greatest, sum }| Extent { rows, least, greatest, sum };
        let seen = match (numbers, dates, levels) {
            (Some(numbers), None, None) => Some(Seen::Numbers(extent(numbers))),
            (None, Some(dates), None) => Some(Seen::Dates(extent(dates))),
            (None, None, levels) => levels.map(Seen::Levels),
            _ => None,
        };
        let order = Order { reference, declared };
        let seen = seen.filter(|seen| seen.is_sound(rows, &order)).ok_or_else(|| {
            Error::Unsuitable(message!(
                "what it says of the column {} does not fit its rows",
                quoted(&name)
            ))
        })?;
        Ok(Self { name, seen, order })
    }
}
