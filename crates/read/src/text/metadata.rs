//! Parses metadata: references to it from bodies and globals, and single nodes on demand.
//!
//! The id of a node is the position of its text, whether it is numbered or written in place.

use lowr_ir::metadata::{Content, Field, FieldSchema, FieldType, Kind, Node, Presence, names};
use lowr_ir::{Attachment, DebugRecord, DebugRecordKind, MetadataId, MetadataOperand, Result, Span, Value, ensure};

use super::lexer::Token;
use super::parser::Parser;
use crate::upgrade::debug;
use crate::upgrade::words::{self, OldField};

impl Parser<'_, '_> {
    /// `!kind !node`
    pub fn attachment(&mut self) -> Result<Attachment> {
        if self.lexer.token != Token::MetadataName {
            return Err(self.expected("a metadata attachment"));
        }
        Ok(Attachment { kind: self.interned_word(), node: self.node_reference()? })
    }

    /// A numbered node, or a node or string in place, which is skipped for now.
    pub fn node_reference(&mut self) -> Result<MetadataId> {
        let id = MetadataId(self.position());
        match self.lexer.token {
            Token::MetadataNumber => {
                let id = self.names.metadata.get(self.lexer.number).ok_or_else(|| self.undefined("metadata"))?;
                return Ok(self.take(id));
            }
            Token::MetadataName | Token::Symbol(b'!') => self.lexer.advance(),
            _ => return Err(self.expected("metadata")),
        }
        match self.lexer.token {
            Token::String => self.lexer.advance(),
            Token::Symbol(b'(' | b'{') => self.skip_brackets()?,
            _ => return Err(self.expected("'(', '{' or a string")),
        }
        Ok(id)
    }

    fn at_node(&self) -> bool {
        matches!(self.lexer.token, Token::MetadataNumber | Token::MetadataName | Token::Symbol(b'!'))
    }

    /// What a node may refer to: nothing, a node, a string or a constant.
    fn reference(&mut self) -> Result<Option<MetadataId>> {
        if self.eat_word("null") {
            return Ok(None);
        }
        // Before LLVM 3.6, metadata was written with its type.
        self.eat_word("metadata");
        if self.at_node() {
            return self.node_reference().map(Some);
        }
        let id = MetadataId(self.position());
        self.typed_constant()?;
        Ok(Some(id))
    }

    /// An argument of type `metadata`, or an operand of a debug record.
    pub fn metadata_operand(&mut self) -> Result<Value> {
        let operand = if self.lexer.token == Token::MetadataName && self.lexer.text == b"DIArgList" {
            self.lexer.advance();
            let start = self.function.notes.listed_values.len();
            self.list(b"()", |parser| {
                parser.typed_value().map(|(value, _)| parser.function.notes.listed_values.push(value))
            })?;
            MetadataOperand::ArgumentList(Span::since(start, &self.function.notes.listed_values))
        } else if self.at_node() {
            MetadataOperand::Node(self.node_reference()?)
        } else {
            MetadataOperand::Value(self.typed_value()?.0)
        };
        let operands = &mut self.function.notes.metadata_operands;
        operands.push(operand);
        Ok(Value::metadata(operands.len() as u32 - 1))
    }

    pub fn debug_record(&mut self) -> Result<()> {
        let position = self.position();
        let kind = DebugRecordKind::from_name(self.lexer.text).ok_or_else(|| self.expected("a debug record"))?;
        self.lexer.advance();
        let start = self.function.notes.metadata_operands.len();
        self.list(b"()", |parser| parser.metadata_operand().map(drop))?;
        let operands = Span::since(start, &self.function.notes.metadata_operands);
        let expected = match kind {
            DebugRecordKind::Label => 2,
            DebugRecordKind::Assign => 7,
            _ => 4,
        };
        if operands.len != expected {
            return Err(lowr_ir::Error::new(format!("'#{}' takes {expected} operands", kind.name())).at(position));
        }
        let before = self.function.next_id().0;
        self.function.notes.debug_records.push(DebugRecord { kind, before, operands });
        Ok(())
    }

    /// Fills `node`, but for its constants, which are left in the pool of `self.function`.
    pub fn node(&mut self, id: MetadataId, node: &mut Node) -> Result<()> {
        self.lexer.seek(id.index());
        self.eat_word("metadata");
        let (position, distinct) = (self.position(), self.eat_word("distinct"));
        if self.lexer.token == Token::MetadataName {
            let kind = str::from_utf8(self.lexer.text)
                .ok()
                .and_then(|name| Kind::from_name(name).or_else(|| words::metadata_kind(name)));
            node.start(kind.ok_or_else(|| self.expected("a kind of metadata"))?, distinct);
            self.lexer.advance();
            return self.specialised(node).map_err(|error| error.at(position));
        }
        if !self.eat(b'!') {
            node.start(Kind::Value, false);
            node.value = Some(self.typed_constant()?.0);
        } else if self.lexer.token == Token::String {
            node.start(Kind::String, false);
            node.bytes.extend_from_slice(&self.string()?);
        } else {
            node.start(Kind::Tuple, distinct);
            self.elements(node)?;
        }
        Ok(())
    }

    fn elements(&mut self, node: &mut Node) -> Result<()> {
        self.list(b"{}", |parser| parser.reference().map(|element| node.elements.push(element)))
    }

    fn specialised(&mut self, node: &mut Node) -> Result<()> {
        if node.kind == Kind::Expression {
            return self.list(b"()", |parser| parser.expression_word(&mut node.words));
        }
        let fields = node.kind.fields();
        let mut seen = 0u64;
        self.list(b"()", |parser| {
            if parser.lexer.token != Token::Label {
                return Err(parser.expected("the name of a field"));
            }
            let Some(index) = fields.iter().position(|it| it.field.name().as_bytes() == parser.lexer.text) else {
                return parser.old_field(node);
            };
            if seen >> index & 1 != 0 {
                return Err(parser.error(format!("the field '{}' is given twice", fields[index].field.name())));
            }
            seen |= parser.take(1 << index);
            parser.field(&fields[index], node)
        })?;
        for (index, schema) in fields.iter().enumerate() {
            let missing = schema.presence == Presence::Required && seen >> index & 1 == 0;
            let was_optional = matches!(schema.field, Field::Line | Field::Expression) && node.kind != Kind::Label;
            ensure!(!missing || was_optional, "'!{}' lacks the field '{}'", node.kind.name(), schema.field.name());
        }
        Ok(())
    }

    fn expression_word(&mut self, words: &mut Vec<u64>) -> Result<()> {
        let Some(word) = self.keyword(|word| names::OPERATIONS.number(word).or_else(|| names::ENCODINGS.number(word)))
        else {
            return self.number().map(|number| words.push(number));
        };
        if debug::took_operand(word) && self.at(b',') && self.lexer.peek().token == Token::Number {
            self.lexer.advance();
            debug::push_old_operation(words, word, self.number()?);
        } else {
            words.push(word);
        }
        Ok(())
    }

    fn field(&mut self, schema: &FieldSchema, node: &mut Node) -> Result<()> {
        let at_integer = matches!(self.lexer.token, Token::Number | Token::Integer);
        let content = match schema.holds {
            FieldType::Unsigned => Content::Number(self.number()?),
            FieldType::Signed => Content::Number(self.number::<i64>()? as u64),
            FieldType::UnsignedOrReference if at_integer => Content::Number(self.number()?),
            FieldType::SignedOrReference if at_integer => Content::Number(self.number::<i64>()? as u64),
            FieldType::Reference | FieldType::UnsignedOrReference | FieldType::SignedOrReference => {
                self.reference()?.map_or(Content::Absent, Content::Reference)
            }
            FieldType::Bool => Content::Number(self.truth()?.into()),
            FieldType::Named(names) => Content::Number(self.named_number(names)?),
            FieldType::Flags(names) => {
                let mut flags = self.named_number(names)?;
                while self.eat(b'|') {
                    flags |= self.named_number(names)?;
                }
                Content::Number(flags)
            }
            FieldType::Text => return self.string().map(|text| node.set_text(schema.field, &text)),
            FieldType::Wide => {
                return self.integer_words().map(|it| node.set_wide(schema.field, &it, 64 * it.len() as u32, true));
            }
            FieldType::Operands => return self.elements(node),
        };
        node.set(schema.field, content);
        Ok(())
    }

    fn truth(&mut self) -> Result<bool> {
        self.expect_keyword("'true' or 'false'", |word| (word == b"true" || word == b"false").then(|| word == b"true"))
    }

    fn named_number(&mut self, names: &names::Names) -> Result<u64> {
        if self.lexer.token == Token::Number {
            return self.number();
        }
        self.keyword(|word| names.number(word).or_else(|| words::debug_flag(word).filter(|_| names.prefix == "DIFlag")))
            .ok_or_else(|| self.expected(format_args!("a name such as '{}{}'", names.prefix, names.rows[0].0)))
    }

    /// A field that the schema lacks, but that some LLVM had.
    fn old_field(&mut self, node: &mut Node) -> Result<()> {
        let Some(field) = words::field(node.kind, self.lexer.text) else {
            return Err(self.error(format!("'!{}' has no field {}", node.kind.name(), self.quoted())));
        };
        self.lexer.advance();
        let flags = node.number(Field::SubprogramFlags);
        match field {
            OldField::Renamed(field) => node.set_reference(field, self.reference()?),
            OldField::SubprogramFlag(flag) => {
                node.set_number(Field::SubprogramFlags, flags & !flag | (flag * u64::from(self.truth()?)));
            }
            OldField::Virtuality => {
                node.set_number(Field::SubprogramFlags, flags | self.named_number(&names::VIRTUALITIES)?)
            }
            OldField::Truth(field) => node.set_number(field, self.truth()?.into()),
            OldField::Subprograms => node.elements.push(self.reference()?),
            OldField::Dropped => self.skip_to_next_argument()?,
        }
        Ok(())
    }
}
