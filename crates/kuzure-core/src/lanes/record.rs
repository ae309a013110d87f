//! Records of eight floats, which lanes can gather and scatter quickly.

use crate::math::{Quat, Sym3, Vec3};

/// A record of eight `f32`, declared with [`lane_record!`](crate::lane_record).
pub trait LaneRecord: bytemuck::Pod {
    /// The same record with another type of number.
    type Wide<T: Copy>: Copy;

    /// The record with these numbers, in the order of its fields.
    fn from_fields<T: Copy>(numbers: [T; 8]) -> Self::Wide<T>;
    /// The record's numbers, in the order of its fields.
    fn fields<T: Copy>(record: Self::Wide<T>) -> [T; 8];
}

/// A field of a [`LaneRecord`]: one or more numbers.
pub trait RecordField<T>: Sized {
    /// Reads the field at `*cursor`, and moves `cursor` past it.
    fn take(numbers: &[T; 8], cursor: &mut usize) -> Self;
    /// Writes the field at `*cursor`, and moves `cursor` past it.
    fn put(self, numbers: &mut [T; 8], cursor: &mut usize);
    /// The field's first number.
    fn first(&self) -> T;
}

impl<T: Copy> RecordField<T> for T {
    #[inline(always)]
    fn take(numbers: &[T; 8], cursor: &mut usize) -> Self {
        *cursor += 1;
        numbers[*cursor - 1]
    }
    #[inline(always)]
    fn put(self, numbers: &mut [T; 8], cursor: &mut usize) {
        *cursor += 1;
        numbers[*cursor - 1] = self;
    }
    #[inline(always)]
    fn first(&self) -> T {
        *self
    }
}

macro_rules! impl_record_field {
    ($name:ident { $first:ident, $($rest:ident),+ }) => {
        impl<T: Copy> RecordField<T> for $name<T> {
            #[inline(always)]
            fn take(numbers: &[T; 8], cursor: &mut usize) -> Self {
                Self { $first: RecordField::take(numbers, cursor), $($rest: RecordField::take(numbers, cursor)),+ }
            }
            #[inline(always)]
            fn put(self, numbers: &mut [T; 8], cursor: &mut usize) {
                self.$first.put(numbers, cursor);
                $(self.$rest.put(numbers, cursor);)+
            }
            #[inline(always)]
            fn first(&self) -> T {
                self.$first.first()
            }
        }
    };
}

impl_record_field!(Vec3 { x, y, z });
impl_record_field!(Quat { v, w });
impl_record_field!(Sym3 { diagonal, off_diagonal });

impl<T: Copy> RecordField<T> for [T; 4] {
    #[inline(always)]
    fn take(numbers: &[T; 8], cursor: &mut usize) -> Self {
        Quat::<T>::take(numbers, cursor).into()
    }
    #[inline(always)]
    fn put(self, numbers: &mut [T; 8], cursor: &mut usize) {
        Quat::from(self).put(numbers, cursor);
    }
    #[inline(always)]
    fn first(&self) -> T {
        self[0]
    }
}

/// Declares a struct over a number type `T` whose fields hold eight numbers in all, as a [`LaneRecord`].
#[macro_export]
macro_rules! lane_record {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field:ident: $kind:ty),+ $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[repr(C, align(32))]
        $vis struct $name<T = f32> {
            $($(#[$field_meta])* pub $field: $kind),+
        }

        #[allow(unsafe_code)]
        const _: () = {
            use $crate::lanes::{RecordField, LaneRecord, bytemuck};
            type T = f32;
            assert!(0 $(+ size_of::<$kind>())+ == 32, "a record has eight numbers");

            // SAFETY: every `RecordField` holds nothing but `f32`, and the eight fill the struct.
            unsafe impl bytemuck::Zeroable for $name {}
            // SAFETY: as for `Zeroable`.
            unsafe impl bytemuck::Pod for $name {}

            impl Default for $name {
                fn default() -> Self {
                    bytemuck::Zeroable::zeroed()
                }
            }

            impl LaneRecord for $name {
                type Wide<U: Copy> = $name<U>;

                #[inline(always)]
                fn from_fields<U: Copy>(numbers: [U; 8]) -> $name<U> {
                    let cursor = &mut 0;
                    $name { $($field: RecordField::take(&numbers, cursor)),+ }
                }

                #[inline(always)]
                fn fields<U: Copy>(record: $name<U>) -> [U; 8] {
                    let firsts: &[U] = &[$(RecordField::<U>::first(&record.$field)),+];
                    let (mut numbers, cursor) = ([firsts[0]; 8], &mut 0);
                    $(RecordField::put(record.$field, &mut numbers, cursor);)+
                    numbers
                }
            }
        };
    };
}
