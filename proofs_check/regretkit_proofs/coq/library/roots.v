(* That `solve` gives a root, and that a recursion over the rounds has a solution. *)

Lemma solve_within f {low high} : low <= high -> low <= solve f low high <= high.
Proof. intro. unfold solve. destruct last_crossing as (r & U & L). simpl. split; [apply U; now left | apply L; intro; lra]. Qed.
Lemma solve_root f {low high} : low <= high -> f low * f high <= 0 -> C f (solve f low high) -> f (solve f low high) = 0.
Proof.
  intros O X. generalize (solve_within f O). unfold solve. destruct last_crossing as (r & U & L). simpl. intros B F.
  destruct (Req_dec (f low) 0) as [Z|Z]; [replace r with low; [easy|]; apply Rle_antisym, L; [easy|]; intro; rewrite Z; lra|].
  destruct (Req_dec (f r) 0) as [|N]; [easy|]. exfalso.
  destruct (F _ (Rabs_pos_lt _ N)) as (d & ? & Near).
  assert (Sign : forall y, r - d < y < r + d -> 0 < f r * f y).
  { intros y ?. destruct (Req_dec r y) as [<-|E]; [nra|].
    assert (Rabs (f y - f r) < Rabs (f r)) by (apply Near; repeat split; [easy | apply Rabs_def1; lra]).
    generalize (abs_cases (f y - f r)) (abs_cases (f r)). intros [|] [|]; nra. }
  assert (0 < f r * f r) by nra. destruct (Rlt_le_dec 0 (f low * f r)).
  - assert (r < high) by (destruct B as [_ [| ->]]; lra). generalize (min_cases high (r + d / 2)). set (y := Rmin _ _). intro.
    assert (y <= r); [apply U; right; split; [lra|] | lra]. generalize (Sign y ltac:(lra)). nra.
  - assert (low < r) by (destruct B as [[| <-] _]; nra). assert (r <= Rmax low (r - d)); [|generalize (max_cases low (r - d)); lra].
    apply L. intros x S. generalize (U x S) (max_cases low (r - d)). intros. destruct (Rle_lt_dec x (r - d)), S as [|[]]; try lra.
    generalize (Sign x ltac:(lra)). nra.
Qed.
Lemma C_same f g x : (forall y, f y = g y) -> C f x -> C g x. Proof. intro E. now apply functional_extensionality in E as ->. Qed.
Lemma C_abs f x : C f x -> C (fun y => Rabs (f y)) x. Proof. intro F. exact (continuity_pt_comp f _ x F (Rcontinuity_abs _)). Qed.
Lemma C_min f g x : C f x -> C g x -> C (fun y => Rmin (f y) (g y)) x.
Proof.
  intros F G. apply (C_same _ _ _ (fun y => eq_sym (min_abs (f y) (g y)))).
  exact (C_times (C_minus (C_plus F G) (C_abs _ _ (C_minus F G))) (C_const _ _)).
Qed.
Lemma C_max f g x : C f x -> C g x -> C (fun y => Rmax (f y) (g y)) x.
Proof.
  intros F G. apply (C_same _ _ _ (fun y => eq_sym (max_abs (f y) (g y)))).
  exact (C_times (C_plus (C_plus F G) (C_abs _ _ (C_minus F G))) (C_const _ _)).
Qed.
Lemma C_sum K f x : (forall i, is_arm K i -> C (fun y => f y i) x) -> C (fun y => sum_i K (f y)) x.
Proof.
  setoid_rewrite <- in_arms. unfold sum_i. induction (arms K); simpl; intro H; [apply C_const | apply C_plus; auto].
Qed.
Lemma C_least {K} f x : is_size K -> (forall i, is_arm K i -> C (fun y => f y i) x) -> C (fun y => min_i K (f y)) x.
Proof.
  intros S H. generalize (H 0 (first_arm S)). setoid_rewrite <- in_arms in H. unfold min_i, argmin_i.
  change (C (fun y => f y ((fun _ => 0) y)) x -> C (fun y => f y (fold_left (fun j i => if Rlt_dec (f y i) (f y j) then i else j) (arms K) ((fun _ => 0) y))) x).
  generalize (fun _ : R => 0). induction (arms K) as [|a l IH]; intros j J; [easy|]. simpl in *.
  apply (IH ltac:(auto) (fun y => if Rlt_dec (f y a) (f y (j y)) then a else j y)).
  refine (C_same _ _ _ _ (C_min _ _ _ J (H a ltac:(auto)))). intro. unfold Rmin. destruct Rle_dec, Rlt_dec; lra.
Qed.
Lemma at_each_arm {K i f} : is_arm K i -> (0 < min_i K f -> 0 < f i) /\ (0 <= min_i K f -> 0 <= f i).
Proof. intro A. generalize (minimum f A). lra. Qed.
Lemma abs_nonzero a : 0 < Rabs a -> a <> 0. Proof. generalize (abs_cases a). lra. Qed.
Ltac in_domain := cbv beta iota delta [sg]; lazymatch goal with
  | _ : 0 < Rabs ?a |- ?a <> 0 => apply abs_nonzero; assumption
  | |- _ => first [ assumption | apply not_eq_sym; assumption | lazymatch goal with
    | |- _ ^ _ <> 0 => apply pow_nonzero; in_domain
    | |- sqrt _ <> 0 => apply pos_nonzero, sg_sqrt_pos; in_domain
    | |- power _ _ <> 0 => apply pos_nonzero, sg_power_pos; in_domain
    | |- ln 2 <> 0 => apply pos_nonzero, sg_ln; lra end | lra ] end.
Ltac this_arm := let j := fresh "j" in let J := fresh "J" in intros j J; cbv beta;
  repeat match goal with
  | H : 0 < min_i _ ?f |- _ => generalize (proj1 (@at_each_arm _ j f J) H); revert H
  | H : 0 <= min_i _ ?f |- _ => generalize (proj2 (@at_each_arm _ j f J) H); revert H end; cbv beta; intros.
Ltac continuous := cbv beta; lazymatch goal with
  | |- C (fun _ => ?k) ?x => exact (C_const k x)
  | |- C (fun y => y) ?x => exact (D_C (D_id x))
  | |- C (fun y => @?f y + @?g y) ?x => refine (@C_plus f g x _ _); continuous
  | |- C (fun y => @?f y - @?g y) ?x => refine (@C_minus f g x _ _); continuous
  | |- C (fun y => @?f y * @?g y) ?x => refine (@C_times f g x _ _); continuous
  | |- C (fun y => @?f y / @?g y) ?x => refine (@C_over f g x _ _ _); [continuous | continuous | in_domain]
  | |- C (fun y => - @?f y) ?x => refine (@C_neg f x _); continuous
  | |- C (fun y => @?f y ^ S ?n) ?x => refine (@C_pow f x n _); continuous
  | |- C (fun y => exp (@?f y)) ?x => refine (@C_exp f x _); continuous
  | |- C (fun y => ln (@?f y)) ?x => refine (@C_log f x _ _); [continuous | in_domain]
  | |- C (fun y => sqrt (@?f y)) ?x => refine (@C_sqrt f x _ _); [continuous | in_domain]
  | |- C (fun y => power (@?f y) (IZR ?n / IZR ?d)) ?x => refine (@C_root f _ x _ _ _); [continuous | in_domain | intros _; linear]
  | |- C (fun y => power (@?f y) (@?g y)) ?x => refine (@C_power f g x _ _ _); [continuous | continuous | in_domain]
  | |- C (fun y => Rabs (@?f y)) ?x => refine (C_abs f x _); continuous
  | |- C (fun y => Rmin (@?f y) (@?g y)) ?x => refine (C_min f g x _ _); continuous
  | |- C (fun y => Rmax (@?f y) (@?g y)) ?x => refine (C_max f g x _ _); continuous
  | |- C (fun y => sum_i ?K (@?f y)) ?x => refine (C_sum K f x _); this_arm; continuous
  | S : is_size ?K |- C (fun y => min_i ?K (@?f y)) ?x => refine (C_least f x S _); this_arm; continuous end.

(* An adversary whose move F f t is defined by its earlier moves f *)
Definition recursive {A} (a : A) (F : (R -> A) -> R -> A) t := Nat.iter (S (length (rounds t))) F (fun _ => a) t.
Lemma fewer_rounds s t : 1 <= s <= t - 1 -> (length (rounds s) < length (rounds t))%nat.
Proof.
  intro. unfold rounds. rewrite !map_length, !seq_length. apply count_below.
  destruct (Z.to_nat (Int_part s)) as [|n] eqn:N; [simpl; lra|]. generalize (proj1 (count_below n s) ltac:(lia)). rewrite S_INR. lra.
Qed.
Definition causal {A} (F G : (R -> A) -> R -> A) t := forall f g, (forall s, 1 <= s <= t - 1 -> f s = g s) -> F f t = G g t.
Lemma iterated {A} (F G : (R -> A) -> R -> A) f limit : (forall t, t <= limit -> causal F G t) ->
  forall n m t, t <= limit -> (length (rounds t) < n)%nat -> (length (rounds t) < m)%nat -> Nat.iter n F f t = Nat.iter m G f t.
Proof.
  intro H. induction n; intros [|m] t L ? ?; try lia. apply (H t L). intros s S. generalize (fewer_rounds s t S). intro. apply IHn; [lra | lia | lia].
Qed.
Lemma recursive_equation {A} (a : A) F t : (forall t, causal F F t) -> recursive a F t = F (recursive a F) t.
Proof. intro H. apply H. intros s S. apply (iterated F F _ s); auto using Rle_refl, fewer_rounds. Qed.
Lemma recursive_known {A} (a : A) F G t : (forall s, s <= t -> causal F G s) -> recursive a F t = recursive a G t.
Proof. intro H. apply (iterated F G _ t); auto using Rle_refl. Qed.
